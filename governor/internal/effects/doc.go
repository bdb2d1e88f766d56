// Package effects answers questions about what a request does to which paths.
package effects
