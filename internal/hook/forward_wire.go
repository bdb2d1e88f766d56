package hook

import (
	"bytes"
	"io"
	"time"

	"github.com/filegov/filegov/governor"
)

// A method names the method of [Governor] that a query calls.
type method string

const (
	methodJudge   method = "judge"
	methodExplain method = "explain"
	methodAfter   method = "after"
	methodTurn    method = "turn"
)

// A query travels as CBOR, which keeps paths that are not UTF-8.
type query struct {
	Method  method
	Visit   Visit
	Timeout time.Duration // zero for none
	Outcome governor.Outcome
	// The operations of Call hold readers, so they travel in the fields below instead.
	Call                   governor.Call
	AtRisk, Plan, Searched []wireOp
}

// A wireOp is as much of an Op as a hooked call can need.
type wireOp struct {
	Kind               governor.OpKind
	Path, To           string
	Recursive, Replace bool
	HasContent         bool
	Content            []byte
}

// A response travels as JSON, since every type in it has a JSON form already.
type response struct {
	Judgement governor.Judgement `json:"judgement"`
	Request   governor.Request   `json:"request"`
	News      []governor.Request `json:"news"`
	Error     *governor.Error    `json:"error"`
}

func (q *query) setCall(call governor.Call) (err error) {
	if q.AtRisk, err = toWire(call.AtRisk); err != nil {
		return err
	}
	if q.Plan, err = toWire(call.Plan); err != nil {
		return err
	}
	q.Searched, err = toWire(call.Searched)
	q.Call = call
	q.Call.AtRisk = nil
	q.Call.Plan = nil
	q.Call.Searched = nil
	return err
}

func (q *query) call() governor.Call {
	call := q.Call
	call.HostAsks = "" // an agent could claim that a person had agreed
	call.AtRisk = fromWire(q.AtRisk)
	call.Plan = fromWire(q.Plan)
	call.Searched = fromWire(q.Searched)
	return call
}

func toWire(ops []governor.Op) (list []wireOp, err error) {
	for _, op := range ops {
		w := wireOp{Kind: op.Kind, Path: op.Path, To: op.To, Recursive: op.Recursive, Replace: op.Replace, HasContent: op.Content != nil}
		if w.HasContent {
			if w.Content, err = io.ReadAll(op.Content); err != nil {
				return nil, err
			}
		}
		list = append(list, w)
	}
	return list, nil
}

func fromWire(list []wireOp) (ops []governor.Op) {
	for _, w := range list {
		op := governor.Op{Kind: w.Kind, Path: w.Path, To: w.To, Recursive: w.Recursive, Replace: w.Replace}
		if w.HasContent {
			op.Content = bytes.NewReader(w.Content)
		}
		ops = append(ops, op)
	}
	return ops
}
