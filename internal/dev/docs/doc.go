// Package docs has no code. Its tests keep the README and the manual true.
package docs
