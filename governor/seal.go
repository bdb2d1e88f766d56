package governor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
)

// A seal is what approval checks a request against. It is stored until the request ends.
type seal struct {
	Terms terms
	Facts []fact
	// Call digests the tool, directory and command that a grant is bound to.
	Call string
}

// A sealed request is one that can still run, with all that it takes.
type sealed struct {
	*stored
	encodedSeal []byte
	seal        seal
	content     *pending.Content
	policy      *policy // once sealedPolicy has made it
}

func loadSealed(tx *pending.Tx, req *stored) (*sealed, error) {
	data, err := tx.Seal(req.ID)
	if err != nil {
		return nil, err
	}
	content, err := tx.Content(req.ID)
	return &sealed{stored: req, encodedSeal: data, content: content}, err
}

// unseal decodes what loadSealed read.
func (s *sealed) unseal() (*preview, error) {
	if s.encodedSeal != nil {
		if err := decodePart(s.ID, s.encodedSeal, s.seal.fields); err != nil {
			return nil, err
		}
		s.encodedSeal = nil
	}
	return s.preview()
}

func (s *sealed) close() {
	if s == nil {
		return
	}
	_ = s.content.Close() // it was only read
	if s.policy != nil {
		s.policy.close()
	}
}

// ops returns the operations as they were resolved.
func (s *sealed) ops(p *preview) []Op {
	ops := make([]Op, len(p.Ops))
	for i, e := range p.Ops {
		f := s.seal.Facts[i]
		ops[i] = Op{Kind: e.Op, Path: cmp.Or(e.Via, e.Path), To: e.To, Recursive: f.Recursive, Replace: f.Replace}
	}
	return ops
}

// fingerprint hashes each field with its length, so that no two requests encode alike.
func fingerprint(scope Scope, call string, effects []Effect, facts []fact) string {
	h := sha256.New()
	var buf []byte
	put := func(fields ...string) {
		buf = buf[:0]
		for _, f := range fields {
			buf = append(binary.AppendUvarint(buf, uint64(len(f))), f...)
		}
		h.Write(buf)
	}
	put("filegov request 1", scope.Org, scope.Agent, scope.Run, call)
	for i, e := range effects {
		f, sum := facts[i], ""
		if f.Content != nil {
			sum = f.Content.Sum
		}
		put(string(e.Op), e.Path, e.To, e.Via, strconv.FormatBool(f.Recursive), strconv.FormatBool(f.Replace), f.Target, f.Replaced, sum)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// sealedPolicy returns the terms that admitted a request, tightened by today's.
// The policy is closed with the request.
func (g *Governor) sealedPolicy(req *sealed, p *preview) (_ *policy, err error) {
	if req.policy != nil {
		return req.policy, req.policy.checkKnown(p.Roots...)
	}
	today := g.todays()
	named := slices.Concat(today.Saved, g.Roots())
	for _, root := range p.Roots {
		stillNamed := slices.ContainsFunc(named, func(dir string) bool { return paths.Within(dir, root) })
		if !stillNamed && slices.Contains(req.seal.Terms.Saved, root) {
			return nil, newError(CodeOutsideRoot, "nothing was changed; `files init DIR` makes it one again, for a new request", "%q is no longer a root", root)
		}
	}
	if req.policy, err = g.policy(req.seal.Terms.and(today)); err != nil {
		return nil, err
	}
	return req.policy, req.policy.checkKnown(p.Roots...)
}

// recheck simulates a sealed request again, on the disk as it is now. It fails
// unless the gate still admits it and it would do just what was shown.
func (g *Governor) recheck(ctx context.Context, req *sealed, pol *policy, p *preview) (*simulation, error) {
	sim := g.simulation(ctx, pol, req.Scope)
	sim.atRisk = p.RunByHost
	for _, f := range req.seal.Facts {
		sim.spans = append(sim.spans, f.Content)
	}
	if err := sim.run(req.ops(p)); err != nil {
		return nil, err
	}
	if refused := slices.DeleteFunc(slices.Clone(sim.refusals), func(r refusal) bool { return !r.Code.byPolicy() }); len(refused) > 0 {
		e := asError(refusalOf(refused, len(p.Ops)))
		e.Hint = "nothing was changed; the request is refused under today's rules"
		return nil, e
	}
	if changed := sim.departures(p.Ops, req.seal.Facts); len(changed) > 0 {
		return nil, problemsError(CodeStale, "nothing was changed; ask for a new request", "the request is stale", changed)
	}
	return sim, nil
}

func problemsError(code Code, hint, lead string, problems []Problem) *Error {
	e := &Error{Code: code, Hint: hint, Problems: problems, Message: lead + ": " + problems[0].Message}
	if len(problems) > 1 {
		e.Message += ", and " + words.Count(len(problems)-1, "more path")
	}
	return e
}

// departures says how the simulation differs from an earlier one of the same operations.
func (s *simulation) departures(effects []Effect, facts []fact) (problems []Problem) {
	refused := map[int]refusal{}
	for _, r := range s.refusals {
		refused[r.Op-1] = r
	}
	for i, was := range effects {
		var what string
		if r, ok := refused[i]; !ok {
			what = departure(was, s.effects[i], facts[i], s.facts[i])
		} else if what = r.Message; r.Code == CodeExists {
			what = fmt.Sprintf("%q has appeared", was.To)
		}
		if what != "" {
			problems = append(problems, Problem{Op: i + 1, Path: was.Path, Code: CodeStale, Message: escape.Line(what)}.withRawPath())
		}
	}
	return problems
}

func departure(was, now Effect, then, today fact) string {
	switch {
	case was.Path != now.Path || was.Via != now.Via:
		return fmt.Sprintf("%q now leads to %q", cmp.Or(was.Via, was.Path), now.Path)
	case was.To != now.To:
		return fmt.Sprintf("%q now leads to %q", was.To, now.To)
	case then.Replaced != today.Replaced:
		return fmt.Sprintf("%q %s", was.To, change(then.Replaced, today.Replaced))
	case then.Target == today.Target:
		return ""
	case was.Type != now.Type:
		return fmt.Sprintf("%q is now a %s, not a %s", was.Path, now.Type, was.Type)
	case was.Op != OpMove && was.Type == "dir":
		what := fmt.Sprintf("%q has changed inside", was.Path)
		if was.Files != now.Files || was.Bytes != now.Bytes {
			what += fmt.Sprintf(": it holds %s (%s), not %s (%s)", words.Count(now.Files, "file"), words.Size(now.Bytes), words.Number(was.Files), words.Size(was.Bytes))
		}
		if today.newest != "" && now.Files >= was.Files {
			what += fmt.Sprintf("; the newest is %q", today.newest)
		}
		return what
	}
	return fmt.Sprintf("%q %s", was.Path, change(then.Target, today.Target))
}

func change(then, now string) string {
	switch {
	case then == "":
		return "has appeared"
	case now == "":
		return "is gone"
	}
	return "has changed"
}
