package pending

import (
	"context"
	"errors"
	"io"
	"slices"
)

// Check reads and authenticates the whole store: its pages, the audit chain,
// every request with its parts and index entries, and the content files. It
// mends nothing. Writers wait for all of it but the content files.
func (s *Store) Check(ctx context.Context) error {
	c := census{pending: map[Scope]uint64{}}
	take := func(tx *Tx) error {
		c.tx = tx
		return c.take(ctx)
	}
	// Not View, which may read an upgrade that has no pages on the disk to check.
	err := s.transact(ctx, reading, take)
	if errors.Is(err, errFormat1) {
		if err := s.upgrade(ctx); err != nil {
			return err
		}
		err = s.transact(ctx, reading, take)
	}
	if err != nil {
		return err
	}
	for _, id := range c.withFiles {
		if err := s.checkContent(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// A census accounts for every key in the table, starting from what is
// authenticated. A key that is left over is damage.
type census struct {
	tx        *Tx
	keys      int
	pending   map[Scope]uint64
	withFiles []ID
}

func (c *census) take(ctx context.Context) error {
	tx := c.tx
	stored, err := tx.table.checkAll()
	if err != nil {
		return err
	}
	events, err := tx.Verify()
	if err != nil {
		return err
	}
	if err := c.count(formatKey, headKey); err != nil {
		return err
	}
	for i := range uint64(events) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := c.logEntry(i + 1); err != nil {
			return err
		}
	}
	for scope, want := range c.pending {
		got, err := tx.pendingCount(scope)
		if err != nil {
			return err
		}
		if got != want {
			return tx.damaged("a scope with %d pending requests is counted as %d", want, got)
		}
		if err := c.count(tx.store.keys.countKey(scope)); err != nil {
			return err
		}
	}
	if stored != c.keys {
		return tx.damaged("%d of its entries belong to no request", stored-c.keys)
	}
	return nil
}

// count accounts for the chunks of values that have been authenticated.
func (c *census) count(prefixes ...string) error {
	for _, prefix := range prefixes {
		for _, err := range c.tx.table.keys(prefix) {
			if err != nil {
				return err
			}
			c.keys++
		}
	}
	return nil
}

// logEntry accounts for an audit record and the request that it added, if any.
func (c *census) logEntry(seq uint64) error {
	tx := c.tx
	if err := c.count(eventKey(seq)); err != nil {
		return err
	}
	if added, err := tx.has(recordKey(seq)); !added {
		return err
	}
	r, err := tx.row(seq)
	if err != nil {
		return err
	}
	if r.Status == Pending {
		c.pending[r.Scope]++
	}
	if _, err := tx.preview(r); err != nil {
		return err
	}
	if err := c.count(recordKey(seq), previewKey(seq)); err != nil {
		return err
	}
	if err := c.index(r, r.indexKeys(tx.store.keys)...); err != nil || !r.Status.live() {
		return err
	}
	return c.liveParts(r)
}

func (c *census) liveParts(r *row) error {
	if _, err := c.tx.seal(r); err != nil {
		return err
	}
	if err := c.count(sealKey(r.Seq)); err != nil || !r.HasContent {
		return err
	}
	source, err := c.tx.contentSource(r)
	if err != nil {
		return err
	}
	if err := c.count(contentKey(r.Seq)); err != nil || source.Name == "" {
		return err
	}
	c.withFiles = append(c.withFiles, r.ID)
	return c.index(r, ownerKey(source.Name, r.Seq))
}

func (c *census) index(r *row, keys ...string) error {
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		_, found, err := c.tx.table.get(nil, key)
		if err != nil {
			return err
		}
		if !found {
			return c.tx.damaged("request %s is missing from an index", r.ID)
		}
		c.keys++
	}
	return nil
}

func (s *Store) checkContent(ctx context.Context, id ID) error {
	var content *Content
	err := s.View(ctx, func(tx *Tx) (err error) {
		content, err = tx.Content(id)
		return err
	})
	defer content.Close()
	if errors.Is(err, ErrNotFound) {
		return nil // the request has ended since
	}
	buf := make([]byte, maxInline)
	for off := int64(0); err == nil; off += int64(len(buf)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		_, err = content.ReadAt(buf, off)
	}
	if errors.Is(err, io.EOF) && !errors.Is(err, ErrDamaged) {
		return nil
	}
	return err
}
