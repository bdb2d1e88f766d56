// Package checkpoint keeps an index of each root and a copy of every file in it.
//
// The store is one private directory:
//
//	objects/9f/9f86d0…    a file's content, under its SHA-256
//	objects.lock          shared while a root is locked, exclusive while content is freed
//	roots/shop-1a2b3c…/
//	    path              the root
//	    index             one line for each entry of the root
//	    index.U-…         the next index, until its changes have been recorded
//	    progress          what a scan had saved when it ran out of time
//	    incoming/         copies that are not durable yet
//
// A [Root.Scan] compares the disk with the index in three steps. It walks the
// tree and takes one stat of each entry. It saves the files whose stat differs.
// It then lists the differences, for the caller to record before it commits the
// new index.
//
// Two orders make that safe against a power cut. Content is durable before it
// gets its name in objects, so a name there can be trusted without reading it.
// That name is durable before an index uses it.
//
// The package only reads a user's files.
package checkpoint
