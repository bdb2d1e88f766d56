package web

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// leftOut is what a reviewer has ticked to leave out of a plan. It holds indexes
// and no paths, which a form would mangle if they had newlines or were not UTF-8.
type leftOut struct{ ops, groups indexSet }

type indexSet map[int]bool

func parseLeftOut(form url.Values, ops, groups int) (leftOut, error) {
	skippedOps, err := parseIndexes(form["skip"], ops)
	if err != nil {
		return leftOut{}, err
	}
	skippedGroups, err := parseIndexes(form["skip_group"], groups)
	return leftOut{skippedOps, skippedGroups}, err
}

// parseIndexes reads lists of numbers below limit. A checkbox sends a list of one.
func parseIndexes(lists []string, limit int) (indexSet, error) {
	set := indexSet{}
	for field := range strings.FieldsSeq(strings.Join(lists, " ")) {
		i, err := strconv.Atoi(field)
		if err != nil || i < 0 || i >= limit {
			return nil, badForm("it leaves out something that the request does not have")
		}
		set[i] = true
	}
	return set, nil
}

// all returns the indexes in the plan of all the operations that are left out.
func (left leftOut) all(groups []group) indexSet {
	all := indexSet{}
	maps.Copy(all, left.ops)
	for i := range left.groups {
		for _, index := range groups[i].indexes {
			all[index] = true
		}
	}
	return all
}

// take removes i, and reports whether it was there.
func (s indexSet) take(i int) bool {
	defer delete(s, i)
	return s[i]
}

// String returns the list that parseIndexes reads.
func (s indexSet) String() string {
	var fields []string
	for _, i := range slices.Sorted(maps.Keys(s)) {
		fields = append(fields, strconv.Itoa(i))
	}
	return strings.Join(fields, " ")
}
