package model

import (
	"time"
)

// An EventType says what happened.
type EventType string

// The events.
const (
	EventApprovalRequested EventType = "approval.requested" // a request parked
	EventApprovalResolved  EventType = "approval.resolved"  // it waits no longer; Status says why
	EventOperationExecuted EventType = "operation.executed"
	EventOperationFailed   EventType = "operation.failed" // an execution or an undo
	EventOperationUndone   EventType = "operation.undone"
)

// ActorRecovery is the Actor of what a call does to settle the work of a process that died.
const ActorRecovery = "recovery"

// An Event is something that happened to a request in this process.
type Event struct {
	Type        EventType `json:"type"`
	Time        time.Time `json:"time"`
	ID          ID        `json:"id"`
	Status      Status    `json:"status"`
	Scope       Scope     `json:"scope"`
	Fingerprint string    `json:"fingerprint"`
	Actor       string    `json:"actor,omitempty"`
	UndoToken   Token     `json:"undo_token,omitempty"`
	Message     string    `json:"message,omitempty"`
}

// A Task is a kind of work that can take a while.
type Task string

// The tasks.
const (
	TaskChecking      Task = "checking"
	TaskApplying      Task = "applying"
	TaskSaving        Task = "saving"
	TaskUndoing       Task = "undoing"
	TaskPurging       Task = "purging"
	TaskCheckpointing Task = "checkpointing"
)

// Progress says how much a task has dealt with so far.
type Progress struct {
	Task  Task
	Files int
	Bytes int64
	Done  bool
}
