// Package listen tells the embedder and the operator what happens in this process.
package listen
