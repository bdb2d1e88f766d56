package trash

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"github.com/filegov/filegov/internal/disk/paths"
)

// scrap removes the slots of a job that has changed nothing, or nothing any more.
func (s *session) scrap(m *manifest) error {
	s.dirs.Close()
	err := s.renameSlot(string(m.Token), string(m.Token)+scrapSuffix)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return s.removeScrap(m.Token)
}

func (s *session) removeScrap(token Token) error {
	ctx, name := context.Background(), string(token)+scrapSuffix
	scrap, err := s.dirs.Open(paths.Join(s.home, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	// Until its name is durable, a power cut could make this a live slot again.
	if err := s.syncDir(s.home); err != nil {
		return err
	}
	var slots []paths.Text
	if list, err := scrap.ReadFile(slotList); err == nil {
		_ = json.Unmarshal(list, &slots) // if it is torn, the slots were never made
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// The list is not signed, so it must not speak for a job that is still kept.
	if _, kept, err := s.exists(s.slotOf(token)); err != nil {
		return err
	} else if kept {
		slots = nil
	}
	if err := s.removeSlots(ctx, token, slots, nil); err != nil {
		return err
	}
	home, err := s.dirs.Open(s.home)
	if err != nil {
		return err
	}
	return home.RemoveAll(ctx, name, nil)
}

// Sweep removes what interrupted jobs staged and never used. No job may be running.
func (t *Trash) Sweep() error {
	s := t.begin()
	defer s.end()
	names, err := s.names()
	for _, name := range names {
		if token, ok := strings.CutSuffix(name, scrapSuffix); ok && wellFormed(Token(token)) {
			err = errors.Join(err, s.removeScrap(Token(token)))
		}
	}
	return err
}
