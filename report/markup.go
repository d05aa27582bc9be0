package report

import (
	"bufio"
	"fmt"
	"regexp"
	"strings"
)

// markdownSpecial leaves an underscore within a word alone, where it has no meaning.
var markdownSpecial = regexp.MustCompile("[\\\\`*\\[\\]<>|&$~#]|\\b_|_\\b")

func writeMarkdown(w *bufio.Writer, sections []section) {
	escape := func(text string) string { return markdownSpecial.ReplaceAllString(printable(text), `\$0`) }
	line := func(cells []string) {
		for _, cell := range cells {
			fmt.Fprintf(w, "| %s ", escape(cell))
		}
		fmt.Fprintln(w, "|")
	}
	fmt.Fprintln(w, "# CurBench report")
	for _, s := range sections {
		fmt.Fprintf(w, "\n## %s\n\n", escape(s.Title))
		if s.Lead != "" {
			fmt.Fprintln(w, escape(s.Lead))
		}
		for _, note := range s.Notes {
			fmt.Fprintln(w, "-", escape(note))
		}
		if len(s.Columns) > 0 {
			fmt.Fprintln(w)
			line(s.each(func(c column) string { return c.Name }))
			line(s.each(func(c column) string { return map[bool]string{true: ":--", false: "--:"}[c.Words] }))
			for _, cells := range s.Lines() {
				line(cells)
			}
		}
	}
}

func (s section) each(of func(c column) string) (texts []string) {
	for _, c := range s.Columns {
		texts = append(texts, of(c))
	}
	return texts
}

var latexEscaper = strings.NewReplacer(
	`\`, `\textbackslash{}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`, "{", `\{`, "}", `\}`, "[", "{[}", "*", "{*}", "`", `\textasciigrave{}`,
	"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`, `"`, `\texttt{"}`,
	"--", "-{}-", "±", `$\pm$`, "−", "$-$", "†", `$\dagger$`,
)

// writeLaTeX writes a whole document, from which a table can be copied.
func writeLaTeX(w *bufio.Writer, sections []section) {
	escape := func(text string) string { return latexEscaper.Replace(printable(text)) }
	line := func(cells []string) {
		for i := range cells {
			cells[i] = escape(cells[i])
		}
		fmt.Fprintln(w, strings.Join(cells, " & "), `\\`)
	}
	fmt.Fprint(w, `\documentclass{article}
\usepackage[a4paper,landscape,margin=12mm,includefoot]{geometry}
\usepackage{booktabs,longtable}
\setlength{\tabcolsep}{4pt}
\setlength{\parindent}{0pt}
\setcounter{LTchunksize}{500}
\begin{document}
`)
	for _, s := range sections {
		// A table that fits a page stays on one, with its title.
		open, environment, end := `\begin{minipage}{\linewidth}`, "tabular", `\end{minipage}\par\bigskip`
		if len(s.Lines()) > 40 {
			open, environment, end = "", "longtable", ""
		}
		fmt.Fprintf(w, "\n%s\\section*{%s}\n%s\\par\\medskip\n", open, escape(s.Title), escape(s.Lead))
		for _, note := range s.Notes {
			fmt.Fprintf(w, "%s\\par\\smallskip\n", escape(note))
		}
		if len(s.Columns) > 0 {
			sides := s.each(func(c column) string { return map[bool]string{true: "l", false: "r"}[c.Words] })
			fmt.Fprintf(w, "{\\footnotesize\n\\begin{%s}{%s}\n\\toprule\n", environment, strings.Join(sides, ""))
			line(s.each(func(c column) string { return c.Name }))
			fmt.Fprintln(w, `\midrule`)
			for _, cells := range s.Lines() {
				line(cells)
			}
			fmt.Fprintf(w, "\\bottomrule\n\\end{%s}}\n", environment)
		}
		fmt.Fprintln(w, end)
	}
	fmt.Fprintln(w, `\end{document}`)
}
