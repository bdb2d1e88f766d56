// Package words spells amounts the same way in every message and view.
package words

import "github.com/dustin/go-humanize"

// Number returns "2,000".
func Number(n int) string { return humanize.Comma(int64(n)) }

// Count returns a number with its noun, as in "1 file" or "2,000 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Size returns "1.2 KiB".
func Size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

// Amount returns a count of files and their size, as in "30 files, 1.2 KiB".
func Amount(files int, bytes int64) string { return Count(files, "file") + ", " + Size(bytes) }
