package model

// Coverage says what the checkpoint of one root holds.
type Coverage struct {
	Root string `json:"root"`
	// Files and Bytes count the files and links that can be brought back.
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
	// LeftOut is all that cannot, sorted by path.
	LeftOut []Gap `json:"left_out"`
}

// A Gap is a file or directory that a checkpoint does not hold.
type Gap struct {
	Path   string    `json:"path"`
	Reason GapReason `json:"reason"`
	// Bytes is the size of a file. That of a directory is not known.
	Bytes int64 `json:"bytes,omitempty"`
}

// A GapReason says why something is left out of a checkpoint.
type GapReason string

// The reasons.
const (
	GapScratch    GapReason = "scratch"
	GapCache      GapReason = "cache"
	GapMount      GapReason = "mount"
	GapTooLarge   GapReason = "too_large"
	GapUnreadable GapReason = "unreadable"
	GapSpecial    GapReason = "special"
)

// Describe returns the reason in words, to follow a path, as in "is scratch".
func (r GapReason) Describe() string {
	switch r {
	case GapScratch:
		return "is scratch"
	case GapCache:
		return "is marked by CACHEDIR.TAG"
	case GapMount:
		return "is another mount"
	case GapTooLarge:
		return "does not fit in checkpoint_size"
	case GapUnreadable:
		return "cannot be read"
	case GapSpecial:
		return "is a socket, pipe or device"
	}
	return "is left out"
}

// CheckpointUsage is the space that checkpoints take, with clones counted in full.
type CheckpointUsage struct {
	Dir string `json:"dir"`
	// Present is the bytes of the files as they are now, and Earlier those of
	// versions that were overwritten or deleted.
	Present int64 `json:"present_bytes"`
	Earlier int64 `json:"earlier_bytes"`
}
