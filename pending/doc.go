// Package pending stores requests, their state machine and an audit chain in
// one encrypted bbolt file that many processes share.
//
// A change is durable when [Store.Update] returns nil. Damage to the file is
// reported as [ErrDamaged]; it never crashes the process or alters a record
// that is read back. A damaged index can hide a record until [Store.Check]
// reports it.
//
// Whoever can read the file without the key sees ids, tokens, statuses, expiry
// times, sizes and which requests share a run or a root, but no path, reason,
// scope or content. Whoever can write it can put back an older copy, whole or
// in part; the audit chain shows any such change to the log except a return to
// an earlier end.
//
// # Stored format, version 2
//
// The key file holds 32 random bytes as hex. Every other key is HKDF-SHA256 of
// them, unsalted, with the info "filegov/1/" and then "cipher", "chain",
// "index", "check" or "secret/" and a purpose.
//
// state.db has 4 KiB pages and one bucket, "filegov". Integers in keys are
// big-endian and 8 bytes long; ^n is n inverted, which sorts the newest first.
// A request's number n is the Seq of the audit record that added it. A hash is
// the first 16 bytes of HMAC-SHA256 under the index key.
//
//	!format                    version (4 bytes), check key, CRC-32 of both
//	!head                      sealed: the last Seq, the chain's last link
//	#, hash(scope)             sealed: the scope's count of pending requests
//	L, Seq, e                  sealed: the previous link, the Event
//	L, n, r                    sealed: the Record, its Order, the Seq that set the status
//	L, n, p                    sealed: the preview
//	+, n, s                    sealed: the seal
//	+, n, c                    sealed: the content's file name, age identity and inline bytes
//	$, expiry, ^n              index of pending and granted requests (seconds + 2^63, nanoseconds)
//	%, ^n                      index of requests with a journal in progress
//	&, file name, ^n           index of the owners of files in content/
//	-, status, NUL, ^Seq, ^n   index by status and the Seq that set it
//	F, hash(fingerprint), ^n   index by fingerprint
//	J, ^Seq, ^i, ^n            index of jobs: the Seq at which token i was added
//	N, hash("run", run), ^n    index by run
//	R, hash("root", root), ^n  index by root
//	id, ^n                     index by id
//	token, ^n                  index by token
//
// Every later version keeps the bucket, the page size and the two ends of
// !format, so that this one can tell it from damage.
//
// Index entries have no value. A sealed value is a random nonce and AES-256-GCM
// ciphertext, split into 16 KiB chunks under the key and a 4-byte chunk number;
// the last chunk is shorter, or empty. Its key is authenticated with it, and so
// are the id and scope for a preview, seal or content. Records and events hold
// theirs inside. Where several strings are hashed or authenticated together,
// each follows its length as a varint.
//
// A count is a varint. The other values of this package are self-described CBOR
// maps, keyed by the numbers in their structs' tags. Strings are byte strings,
// and a time is a list of Unix seconds and nanoseconds. A field that is zero is
// left out, so a later release can add one without a new format. A link is
// HMAC-SHA256, under the chain key, of an audit record's whole plaintext.
//
// Content over 1 MiB is an age file in content/, encrypted to an X25519
// identity of its own. The files in locks/ are empty, and named by a hash.
//
// # Upgrading from version 1
//
// Version 1 had the same keys, but for the indexes J, N and R, and
// wrote fields in order without numbers. The first transaction on such a store
// rewrites it in one commit, and links the audit chain anew. Previews, seals and
// content stay as they are. If that commit fails, as on a full disk, [Store.View]
// still works. A program that reads only version 1 then fails with [ErrVersion].
package pending
