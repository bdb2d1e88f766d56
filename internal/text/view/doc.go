// Package view words what the core returns, once, for a person, a model or a page.
//
// A window chooses layout and colour. It never decides what happened, or which
// warnings matter: an [Outcome] says that, so the windows cannot disagree.
package view
