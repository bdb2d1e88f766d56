package media

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/filegov/filegov/internal/text/words"
)

// PDFs are parsed in a child process. The parser allocates as much as a file
// tells it to, can loop for ever and prints to stdout, and nothing inside a
// process can stop any of those. The child is this same program (see worker.go).
// It is sent bytes and never a path, so the gate stays in charge of what is read.

// The limits on one PDF.
const (
	maxPDFSize   = 64 << 20
	maxPDFText   = 16 << 20
	maxPDFMemory = 512 << 20
)

// pdfTimeout is a variable so that tests can change it.
var pdfTimeout = 10 * time.Second

// IsPDF reports whether a file that starts with head is a PDF.
func IsPDF(head []byte) bool { return len(head) >= 5 && string(head[:5]) == "%PDF-" }

// A PDFReader extracts text from one PDF after another, with one child process
// for them all. The zero value is ready for use by one goroutine. Close it.
type PDFReader struct {
	child   *exec.Cmd
	files   io.WriteCloser
	replies *os.File
}

// Text returns the text of a PDF, with a form feed after each page. The error
// says why there is none; a scan without a text layer is an error too.
func (p *PDFReader) Text(ctx context.Context, r io.ReaderAt, size int64) (string, error) {
	if size > maxPDFSize {
		return "", fmt.Errorf("it is over %s", words.Size(maxPDFSize))
	}
	content := make([]byte, size)
	if _, err := io.ReadFull(io.NewSectionReader(r, 0, size), content); err != nil {
		return "", err
	}
	if err := p.start(); err != nil {
		return "", fmt.Errorf("cannot start the PDF reader: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, pdfTimeout)
	defer cancel()
	child := p.child.Process
	stop := context.AfterFunc(limited, func() { _ = child.Kill() })
	text, refusal, err := p.ask(content)
	if killed := !stop(); killed || err != nil {
		p.Close()
	}
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && limited.Err() != nil:
		return "", fmt.Errorf("it takes over %v to read", pdfTimeout)
	case err != nil:
		return "", fmt.Errorf("it is malformed, or takes over %s of memory to read", words.Size(maxPDFMemory))
	case len(refusal) > 0:
		return "", errors.New(string(refusal))
	}
	return string(text), nil
}

func (p *PDFReader) ask(content []byte) (text, refusal []byte, err error) {
	if err := writeFrame(p.files, content); err != nil {
		return nil, nil, err
	}
	text, err = readFrame(p.replies)
	if err != nil {
		return nil, nil, err
	}
	refusal, err = readFrame(p.replies)
	return text, refusal, err
}

func (p *PDFReader) start() error {
	if p.child != nil {
		return nil
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	replies, childsEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer childsEnd.Close()
	child := &exec.Cmd{Path: program, Args: []string{workerName}, Env: []string{}, ExtraFiles: []*os.File{childsEnd}}
	files, err := child.StdinPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		replies.Close()
		return err
	}
	*p = PDFReader{child: child, files: files, replies: replies}
	return nil
}

// Close ends the child process, if there is one. The reader can be used again.
func (p *PDFReader) Close() {
	if p.child == nil {
		return
	}
	_ = p.child.Process.Kill()
	_ = p.child.Wait() // it was killed, so it has failed
	p.replies.Close()
	*p = PDFReader{}
}

func writeFrame(w io.Writer, data []byte) error {
	if err := binary.Write(w, binary.BigEndian, uint32(len(data))); err != nil {
		return err
	}
	_, err := w.Write(data)
	return err
}

func readFrame(r io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err := io.ReadFull(r, data)
	return data, err
}
