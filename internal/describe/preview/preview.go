// Package preview shows a describe.Preview in a browser. It has the scripts and the style that the audit's page
// and the review's share. They hold none of the user's text.
package preview

import (
	"embed"
	"html/template"
	"regexp"
)

// Files has the modules and the style sheet, for a page that is served.
//
//go:embed *.js *.css
var Files embed.FS

var (
	//go:embed base.css
	style string
	//go:embed drawing.js
	drawing string
	//go:embed example.js
	example string
)

// Style joins the shared style and a page's own, for a page that is one file.
func Style(own string) template.CSS { return template.CSS(style + own) }

var imports = regexp.MustCompile(`(?m)^import .*$`)

// Script joins the shared modules and a page's own into one module, for a page that is one file.
func Script(own string) template.JS {
	return template.JS(imports.ReplaceAllString(drawing+example+own, ""))
}
