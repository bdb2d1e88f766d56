package governor

import "github.com/filegov/filegov/governor/model"

// The nouns are defined and described in package [model].
//
//nolint:revive // each has its comment where it is defined
type (
	Action           = model.Action
	Answer           = model.Answer
	ApproveOptions   = model.ApproveOptions
	Backlog          = model.Backlog
	Call             = model.Call
	Code             = model.Code
	CommandRule      = model.CommandRule
	Decision         = model.Decision
	Description      = model.Description
	Diff             = model.Diff
	DirEntry         = model.DirEntry
	DoctorOptions    = model.DoctorOptions
	Edit             = model.Edit
	Effect           = model.Effect
	Error            = model.Error
	Event            = model.Event
	EventType        = model.EventType
	Finding          = model.Finding
	Group            = model.Group
	Hunk             = model.Hunk
	ID               = model.ID
	Judgement        = model.Judgement
	Line             = model.Line
	LineKind         = model.LineKind
	ListOptions      = model.ListOptions
	Listing          = model.Listing
	LogEntry         = model.LogEntry
	LogOptions       = model.LogOptions
	Op               = model.Op
	OpKind           = model.OpKind
	OtherCopy        = model.OtherCopy
	ThumbnailOptions = model.ThumbnailOptions
	Patch            = model.Patch
	Plan             = model.Plan
	Principal        = model.Principal
	Problem          = model.Problem
	Progress         = model.Progress
	PurgeOptions     = model.PurgeOptions
	ReadDirOptions   = model.ReadDirOptions
	Reason           = model.Reason
	Request          = model.Request
	Review           = model.Review
	ReviewOptions    = model.ReviewOptions
	RewindOptions    = model.RewindOptions
	Rule             = model.Rule
	Scope            = model.Scope
	Status           = model.Status
	Task             = model.Task
	Token            = model.Token
	Trashed          = model.Trashed
	TrashedItem      = model.TrashedItem
	Undo             = model.Undo
	UndoOptions      = model.UndoOptions
	Verdict          = model.Verdict
	Warning          = model.Warning
)

// These are described in package [model].
const (
	ActionApprove          = model.ActionApprove
	ActionDeny             = model.ActionDeny
	ActionUndo             = model.ActionUndo
	ActorRecovery          = model.ActorRecovery
	Allow                  = model.Allow
	Ask                    = model.Ask
	CodeBusy               = model.CodeBusy
	CodeConflict           = model.CodeConflict
	CodeDamaged            = model.CodeDamaged
	CodeDecided            = model.CodeDecided
	CodeDenied             = model.CodeDenied
	CodeExists             = model.CodeExists
	CodeExpired            = model.CodeExpired
	CodeFailed             = model.CodeFailed
	CodeForbidden          = model.CodeForbidden
	CodeInvalid            = model.CodeInvalid
	CodeMissing            = model.CodeMissing
	CodeNotEmpty           = model.CodeNotEmpty
	CodeNotFound           = model.CodeNotFound
	CodeOutsideRoot        = model.CodeOutsideRoot
	CodeProtected          = model.CodeProtected
	CodeStale              = model.CodeStale
	CodeTooLarge           = model.CodeTooLarge
	Deny                   = model.Deny
	EventApprovalRequested = model.EventApprovalRequested
	EventApprovalResolved  = model.EventApprovalResolved
	EventOperationExecuted = model.EventOperationExecuted
	EventOperationFailed   = model.EventOperationFailed
	EventOperationUndone   = model.EventOperationUndone
	LineAdded              = model.LineAdded
	LineRemoved            = model.LineRemoved
	LineSame               = model.LineSame
	OpCopy                 = model.OpCopy
	OpCreate               = model.OpCreate
	OpDelete               = model.OpDelete
	OpMkdir                = model.OpMkdir
	OpMove                 = model.OpMove
	OpOverwrite            = model.OpOverwrite
	OpRestore              = model.OpRestore
	ReasonDependsOnSkipped = model.ReasonDependsOnSkipped
	ReasonLaterWork        = model.ReasonLaterWork
	ReasonPartlyApproved   = model.ReasonPartlyApproved
	ReasonSetup            = model.ReasonSetup
	StatusCancelled        = model.StatusCancelled
	StatusDamaged          = model.StatusDamaged
	StatusDenied           = model.StatusDenied
	StatusExecuted         = model.StatusExecuted
	StatusExpired          = model.StatusExpired
	StatusFailed           = model.StatusFailed
	StatusGranted          = model.StatusGranted
	StatusPending          = model.StatusPending
	StatusRunning          = model.StatusRunning
	StatusStale            = model.StatusStale
	StatusUndone           = model.StatusUndone
	TaskApplying           = model.TaskApplying
	TaskChecking           = model.TaskChecking
	TaskPurging            = model.TaskPurging
	TaskSaving             = model.TaskSaving
	TaskUndoing            = model.TaskUndoing
	VerdictGrant           = model.VerdictGrant
	VerdictPark            = model.VerdictPark
	VerdictPass            = model.VerdictPass
	VerdictRefuse          = model.VerdictRefuse
	VerdictSnapshot        = model.VerdictSnapshot
)

// Each *Error matches the sentinel of its Code with errors.Is.
var (
	ErrBusy        = model.ErrBusy
	ErrConflict    = model.ErrConflict
	ErrDamaged     = model.ErrDamaged
	ErrDecided     = model.ErrDecided
	ErrDenied      = model.ErrDenied
	ErrExists      = model.ErrExists
	ErrExpired     = model.ErrExpired
	ErrFailed      = model.ErrFailed
	ErrForbidden   = model.ErrForbidden
	ErrInvalid     = model.ErrInvalid
	ErrMissing     = model.ErrMissing
	ErrNotEmpty    = model.ErrNotEmpty
	ErrNotFound    = model.ErrNotFound
	ErrOutsideRoot = model.ErrOutsideRoot
	ErrProtected   = model.ErrProtected
	ErrStale       = model.ErrStale
	ErrTooLarge    = model.ErrTooLarge
)
