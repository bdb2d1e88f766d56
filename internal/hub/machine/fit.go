package machine

import (
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/text/words"
)

// shortList is how much is kept of a list that is too long to send.
const shortList = 100

func shorten[Item any](list []Item) []Item { return slices.Clip(list[:min(len(list), shortList)]) }

// shortenText keeps the start of a reason, a command or a message.
func shortenText(text string) string {
	const longest = 64 << 10
	return text[:min(len(text), longest)]
}

// fit leaves out diffs, and then operations, until the hub will take a review. It returns its size.
func fit(review *governor.Review) int {
	for {
		size, ok := fits(*review)
		switch {
		case ok:
			return size
		case len(review.Diffs) == 0:
			shortenRequest(&review.Request)
			review.Part = nil
			review.LeftOut = shorten(review.LeftOut)
			size, _ = fits(*review)
			return size
		}
		keep := len(review.Diffs) / 2
		review.OmittedDiffs += len(review.Diffs) - keep
		review.Diffs = review.Diffs[:keep]
	}
}

func fitResult(result *protocol.Result) {
	if _, ok := fits(*result); ok {
		return
	}
	if result.Request != nil {
		shortenRequest(result.Request)
	}
	if result.Error != nil {
		result.Error.Message = shortenText(result.Error.Message)
		result.Error.Problems = shorten(result.Error.Problems)
	}
	result.Undos = shorten(result.Undos)
	for i := range result.Undos {
		undo := &result.Undos[i]
		undo.Warnings = append(shorten(undo.Warnings), shortened(undo.Ops))
		undo.Ops = shorten(undo.Ops)
		undo.Stays = shorten(undo.Stays)
		undo.Conflicts = shorten(undo.Conflicts)
		undo.Requests = shorten(undo.Requests)
	}
	// A result that the hub refused would be sent for ever, and hold up every later order.
	for _, ok := fits(*result); !ok && len(result.Undos) > 1; _, ok = fits(*result) {
		result.Undos = result.Undos[:len(result.Undos)/2]
	}
}

func fits[Message any](m Message) (size int, ok bool) {
	size = protocol.Size(protocol.Encode(m))
	return size, size <= protocol.MaxRequestBytes
}

func shortenRequest(req *governor.Request) {
	req.Warnings = append(shorten(req.Warnings), shortened(req.Ops))
	req.Ops = shorten(req.Ops)
	req.Back = shorten(req.Back)
	req.Stays = shorten(req.Stays)
	req.ExactContent = shortenText(req.ExactContent)
	req.Reason = shortenText(req.Reason)
	req.Note = shortenText(req.Note)
}

func shortened(ops []governor.Effect) governor.Warning {
	return governor.Warning{
		Code:    protocol.WarnShortened,
		Message: "this is too large for the hub, which has only its start; it has " + words.Count(len(ops), "operation") + ", and its machine shows them all",
	}
}
