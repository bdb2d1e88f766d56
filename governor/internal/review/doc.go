// Package review prepares a request for a person to decide on.
package review
