package skills

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/filegov/filegov/governor"
)

const defaultFound = 30

// selectorParams are the keys of a selector. Without contains, they tell nothing of what a file says.
func selectorParams(withContains bool) []param {
	params := []param{
		{"under", aString, "The directory to search below. By default every root.", false},
		{"glob", aString, "A pattern such as *.pdf or docs/**/*.{md,txt}. It ignores case, and one that matches a directory covers the files in it.", false},
		{"type", `"type":"string","enum":["file","dir","link"]`, "By default file.", false},
		{"kind", `"type":"string","enum":["image","video","audio","document","archive","code","other"]`, "By the extension.", false},
		{"min_size", aString, "Such as 10 MB.", false},
		{"max_size", aString, "Such as 500 kB.", false},
		{"before", aString, "A date such as 2024-06-30, compared with a photo's date taken or else the modification time.", false},
		{"after", aString, "On or after this date.", false},
		{"duplicate", aBoolean, "All but the oldest of each set of identical files.", false},
		{"empty", aBoolean, "Directories with no entries.", false},
	}
	if withContains {
		params = append(params, param{"contains", aString, "Literal text in a text file or a PDF. Case counts.", false})
	}
	return params
}

// aSelector is objectSchema as a param's keywords.
func aSelector(withContains bool) string {
	schema := objectSchema(selectorParams(withContains))
	return schema[1 : len(schema)-1]
}

func findSpec(reader searcher) spec {
	return spec{
		name: "find_files",
		about: "Search whole trees in one call. Returns the total, the bytes and a first page; group_by gives an overview instead. " +
			`Files under "unread" may match or not: say so. To change what matches, give request_plan the same match, and do not page through it.`,
		params: []param{
			{"match", aSelector(true), "All keys must match. {} matches every file.", true},
			{"group_by", `"type":"string","enum":["folder","kind","extension","month"]`, "Return totals for each group in place of entries.", false},
			{"limit", anInteger(1, maxEntries), "The most entries or groups to return. By default 30.", false},
			{"cursor", aString, "The next_cursor of the page before.", false},
		},
		readOnly: true,
		run:      func(ctx context.Context, args arguments) (json.RawMessage, error) { return find(ctx, reader, args) },
	}
}

func find(ctx context.Context, reader searcher, args arguments) (json.RawMessage, error) {
	opts := governor.FindOptions{Limit: defaultFound}
	if match, given := args["match"]; given {
		if err := opts.Match.UnmarshalJSON(match); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(
		get(args, "group_by", "folder, kind, extension or month", &opts.GroupBy),
		getInt(args, "limit", 1, maxEntries, &opts.Limit),
		get(args, "cursor", "the next_cursor of the page before", &opts.Cursor),
	); err != nil {
		return nil, err
	}
	found, err := reader.Find(ctx, opts)
	if err != nil {
		return nil, err
	}
	return largestPage(len(found.Entries)+len(found.Groups), func(n int) governor.Found {
		page := found
		if n < len(found.Entries) {
			page.Entries = found.Entries[:n]
			page.NextCursor = []byte(found.Entries[n-1].Path)
		} else if n < len(found.Groups) {
			page.Groups = found.Groups[:n]
			page.NextCursor = []byte(found.Groups[n-1].Name)
		}
		return page
	})
}
