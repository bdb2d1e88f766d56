package server

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
)

// maxUpload leaves the governor to enforce its own limit on content.
const maxUpload = 1<<30 + 2*maxBody

const hintForm = `send the part "plan" first, then for each overwrite whose content is "" a part named by its place in the plan, from 1`

// readPlan reads a plan in JSON, or one in a multipart form. There an overwrite
// with empty content has its bytes in a later part, which is streamed.
func readPlan(r *http.Request) (governor.Plan, error) {
	form, err := r.MultipartReader()
	if err != nil {
		return governor.ParsePlan(r.Body)
	}
	body := &exchangeOf(r.Context()).body
	body.limit = maxUpload
	part, err := form.NextPart()
	if err != nil || part.FormName() != "plan" {
		return governor.Plan{}, failure.Invalid(hintForm, `the form does not start with the part "plan"`)
	}
	text := &io.LimitedReader{R: part, N: maxBody}
	plan, err := governor.ParsePlan(text)
	if text.N == 0 {
		return plan, tooLarge(maxBody)
	} else if err != nil {
		return plan, err
	}
	var last *streamed
	for i, op := range plan.Ops {
		if inline, ok := op.Content.(*strings.Reader); ok && inline.Len() == 0 {
			last = &streamed{form: form, body: body, place: i + 1}
			plan.Ops[i].Content = last
		}
	}
	if last == nil {
		return plan, expectEnd(form)
	}
	last.isLast = true
	return plan, nil
}

// expectEnd keeps a part that was meant as content from being passed over.
func expectEnd(form *multipart.Reader) error {
	if _, err := form.NextPart(); err != io.EOF { // not errors.Is: a form that is cut short wraps io.EOF
		return failure.Invalid(hintForm, "the form does not end where the plan's content does")
	}
	return nil
}

// A streamed is the content of one operation. The governor reads them in order, and skips those that it refuses.
type streamed struct {
	form   *multipart.Reader
	body   *pacedBody
	place  int
	isLast bool
	part   io.Reader
}

func (s *streamed) Read(p []byte) (int, error) {
	for s.part == nil {
		part, err := s.form.NextPart()
		if err != nil {
			return 0, s.fail(failure.Invalid(hintForm, "the form has no part %d", s.place))
		}
		switch place, err := strconv.Atoi(part.FormName()); {
		case err != nil || place > s.place:
			return 0, s.fail(failure.Invalid(hintForm, "the form has the part %q where %d belongs", part.FormName(), s.place))
		case place == s.place:
			s.part = part
		}
	}
	n, err := s.part.Read(p)
	if errors.Is(err, io.EOF) && s.isLast {
		s.isLast = false
		if err := expectEnd(s.form); err != nil {
			return n, s.fail(err)
		}
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		err = s.fail(failure.Invalid("nothing was parked; send it again", "part %d is cut short", s.place))
	}
	return n, err
}

func (s *streamed) fail(err error) error {
	if s.body.refusal == nil {
		s.body.refusal = err
	}
	return err
}
