// Package find lists, searches and reads files behind the gate.
//
// A search narrows its matches in order of cost, so that few files are opened:
//
//  1. The walk tries names and types, which a directory listing gives for free.
//  2. What passes is measured, put to the gate, and tried by size.
//  3. Dates and text are read from the files that remain.
//  4. Duplicates are found among those.
//
// The gate speaks before anything but the path has been tried, so the size, date
// and content of a protected file never show in a result or a count.
package find
