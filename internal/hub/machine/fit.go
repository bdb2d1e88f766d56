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
			return len(protocol.Encode(*review))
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
		result.Error.Problems = shorten(result.Error.Problems)
	}
	result.Undos = shorten(result.Undos)
	for i := range result.Undos {
		undo := &result.Undos[i]
		undo.Warnings = append(shorten(undo.Warnings), shortened(undo.Ops))
		undo.Ops = shorten(undo.Ops)
		undo.Stays = shorten(undo.Stays)
	}
}

func fits[Message any](m Message) (size int, ok bool) {
	data := protocol.Encode(m)
	if len(data) > protocol.MaxRequestBytes {
		return len(data), false
	}
	if len(data) <= protocol.MaxList { // too few bytes for too long a list
		return len(data), true
	}
	_, err := protocol.Decode[Message](data)
	return len(data), err == nil
}

func shortenRequest(req *governor.Request) {
	const longestCommand = 64 << 10
	req.Warnings = append(shorten(req.Warnings), shortened(req.Ops))
	req.Ops = shorten(req.Ops)
	req.Back = shorten(req.Back)
	req.Stays = shorten(req.Stays)
	req.ExactContent = req.ExactContent[:min(len(req.ExactContent), longestCommand)]
}

func shortened(ops []governor.Effect) governor.Warning {
	return governor.Warning{
		Code:    protocol.WarnShortened,
		Message: "this is too large for the hub, which has only its start; it has " + words.Count(len(ops), "operation") + ", and its machine shows them all",
	}
}
