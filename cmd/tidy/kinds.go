package main

import (
	"path/filepath"
	"slices"
	"strings"
)

// A kind is the name of the folder that files of one sort go to.
type kind string

const (
	photos kind = "Photos" // images that say when they were taken
	other  kind = "Other"
)

var extensions = map[kind][]string{
	"Archives":   {".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz", ".zip", ".zst"},
	"Audio":      {".aac", ".aiff", ".flac", ".m4a", ".mp3", ".ogg", ".opus", ".wav"},
	"Code":       {".c", ".cpp", ".css", ".go", ".h", ".ipynb", ".java", ".js", ".py", ".rb", ".rs", ".sh", ".ts"},
	"Data":       {".csv", ".json", ".log", ".parquet", ".sql", ".toml", ".tsv", ".xml", ".yaml", ".yml"},
	"Documents":  {".doc", ".docx", ".epub", ".htm", ".html", ".key", ".md", ".numbers", ".odp", ".ods", ".odt", ".pages", ".pdf", ".ppt", ".pptx", ".rtf", ".txt", ".xls", ".xlsx"},
	"Images":     {".avif", ".bmp", ".dng", ".gif", ".heic", ".jpeg", ".jpg", ".png", ".psd", ".svg", ".tif", ".tiff", ".webp"},
	"Installers": {".apk", ".appimage", ".deb", ".dmg", ".exe", ".iso", ".msi", ".pkg", ".rpm"},
	"Videos":     {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".webm", ".wmv"},
	photos:       nil,
	other:        nil,
}

// Browsers and download managers keep unfinished work under these.
var unfinished = []string{".aria2", ".crdownload", ".download", ".opdownload", ".part", ".partial", ".tmp", ".!qb", ".!ut"}

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

func isUnfinished(name string) bool { return slices.Contains(unfinished, extension(name)) }

// isHidden also covers the lock file of an open office document.
func isHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") }

func kindOf(name string) kind {
	ext := extension(name)
	for k, list := range extensions {
		if slices.Contains(list, ext) {
			return k
		}
	}
	return other
}

// kindNamed returns the kind whose folder has this name, in any case.
func kindNamed(name string) (kind, bool) {
	for k := range extensions {
		if strings.EqualFold(name, string(k)) {
			return k, true
		}
	}
	return "", false
}
