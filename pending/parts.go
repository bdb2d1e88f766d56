package pending

import "github.com/filegov/filegov/internal/disk/codec"

func (tx *Tx) putParts(r *row, p Parts) error {
	if err := tx.putSealed(previewKey(r.Seq), r, p.Preview); err != nil || !r.Status.live() {
		return err
	}
	if err := tx.putSealed(sealKey(r.Seq), r, p.Seal); err != nil || p.Content == nil {
		return err
	}
	source := &p.Content.source
	if err := tx.putSealed(contentKey(r.Seq), r, codec.Encode(source)); err != nil || source.Name == "" {
		return err
	}
	tx.added = append(tx.added, p.Content)
	return tx.table.put(ownerKey(source.Name, r.Seq), nil)
}

func (tx *Tx) dropParts(r *row) error {
	if err := tx.deleteSealed(sealKey(r.Seq)); err != nil || !r.HasContent {
		return err
	}
	source, err := tx.contentSource(r)
	if err != nil {
		return err
	}
	if err := tx.deleteSealed(contentKey(r.Seq)); err != nil || source.Name == "" {
		return err
	}
	tx.dropped = append(tx.dropped, source.Name)
	return tx.table.delete(ownerKey(source.Name, r.Seq))
}

// Preview returns a request's preview.
func (tx *Tx) Preview(id ID) ([]byte, error) {
	r, err := tx.find(id)
	if err != nil {
		return nil, err
	}
	return tx.preview(r)
}

// SetPreview replaces a request's preview.
func (tx *Tx) SetPreview(id ID, preview []byte) error {
	r, err := tx.find(id)
	if err != nil {
		return err
	}
	return tx.whole(func() error { return tx.replaceSealed(previewKey(r.Seq), r, preview) })
}

// Attribute gives a scope to an observed request that has run and has none, and
// replaces its preview. Any other request is ErrConflict.
func (tx *Tx) Attribute(id ID, scope Scope, preview []byte) error {
	old, err := tx.find(id)
	if err != nil {
		return err
	}
	if !old.Observed || old.Scope != (Scope{}) || old.Status.live() {
		return errorf(ErrConflict, "the scope of request %s cannot change", id)
	}
	next := *old
	next.Scope = scope
	return tx.whole(func() error {
		// The preview is sealed with the scope, and is the only part that is left.
		if err := tx.replaceSealed(previewKey(next.Seq), &next, preview); err != nil {
			return err
		}
		return tx.putRow(old, &next)
	})
}

// SetSeal replaces a request's seal, or returns ErrNotFound once that was dropped.
func (tx *Tx) SetSeal(id ID, seal []byte) error {
	r, err := tx.findLive(id)
	if err != nil {
		return err
	}
	return tx.whole(func() error { return tx.replaceSealed(sealKey(r.Seq), r, seal) })
}

func (tx *Tx) findLive(id ID) (*row, error) {
	r, err := tx.find(id)
	if err == nil && !r.Status.live() {
		return nil, errorf(ErrNotFound, "request %s is %s, and its seal is gone", id, r.Status)
	}
	return r, err
}

// Seal returns a request's seal, or ErrNotFound once that was dropped.
func (tx *Tx) Seal(id ID) ([]byte, error) {
	r, err := tx.findLive(id)
	if err != nil {
		return nil, err
	}
	return tx.seal(r)
}

// Content returns a request's content, nil if it had none, or ErrNotFound once
// it was dropped. It stays readable until it is closed, even if the request
// ends meanwhile, and may be added to another request while this one is live.
func (tx *Tx) Content(id ID) (*Content, error) {
	r, err := tx.find(id)
	if err != nil || !r.HasContent {
		return nil, err
	}
	if !r.Status.live() {
		return nil, errorf(ErrNotFound, "request %s is %s, and its content is gone", id, r.Status)
	}
	source, err := tx.contentSource(r)
	if err != nil {
		return nil, err
	}
	return tx.store.openContent(source)
}

func (tx *Tx) preview(r *row) ([]byte, error) {
	return tx.getSealed(previewKey(r.Seq), r, label{"the preview of request number", r.Seq})
}

func (tx *Tx) seal(r *row) ([]byte, error) {
	return tx.getSealed(sealKey(r.Seq), r, label{"the seal of request number", r.Seq})
}

func (tx *Tx) contentSource(r *row) (source contentSource, err error) {
	err = tx.getValue(contentKey(r.Seq), r, label{"the content of request number", r.Seq}, &source)
	return source, err
}
