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
			line(mapped(s.Columns, func(c column) string { return c.Name }))
			line(mapped(s.Columns, func(c column) string { return map[bool]string{true: ":--", false: "--:"}[c.Words] }))
			for _, cells := range s.Lines() {
				line(cells)
			}
		}
	}
}

var latexEscaper = strings.NewReplacer(
	`\`, `\textbackslash{}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`, "{", `\{`, "}", `\}`, "[", "{[}", "*", "{*}", "`", `\textasciigrave{}`,
	"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`, `"`, `\texttt{"}`,
	"--", "-{}-", "±", `$\pm$`, "−", "$-$", "†", `$\dagger$`, "▲", `$\bigtriangleup$`, "▼", `$\bigtriangledown$`,
)

func escapeLaTeX(text string) string { return latexEscaper.Replace(printable(text)) }

// writeTabular takes its header as LaTeX.
func (s section) writeTabular(w *bufio.Writer, environment string, header func(column) string) {
	sides := mapped(s.Columns, func(c column) string { return map[bool]string{true: "l", false: "r"}[c.Words] })
	fmt.Fprintf(w, "\\begin{%s}{%s}\n\\toprule\n", environment, strings.Join(sides, ""))
	fmt.Fprintln(w, strings.Join(mapped(s.Columns, header), " & "), `\\`)
	fmt.Fprintln(w, `\midrule`)
	for _, cells := range s.Lines() {
		fmt.Fprintln(w, strings.Join(mapped(cells, escapeLaTeX), " & "), `\\`)
	}
	fmt.Fprintf(w, "\\bottomrule\n\\end{%s}\n", environment)
}

// writeLaTeXTables writes floats for a paper. The warnings are comments.
func writeLaTeXTables(w *bufio.Writer, sections []section, warnings []string) {
	fmt.Fprintln(w, `% Needs \usepackage{booktabs,graphicx}.`)
	for _, warning := range warnings {
		fmt.Fprintln(w, "% Warning:", printable(warning))
	}
	stacked := func(c column) string {
		return `\shortstack[r]{\strut ` + strings.ReplaceAll(escapeLaTeX(c.Name), ", ", `\\\strut `) + "}"
	}
	for _, s := range sections {
		fmt.Fprintln(w, `\begin{table}[htbp]`)
		fmt.Fprintf(w, "\\caption{%s. %s}\n", escapeLaTeX(s.Title), escapeLaTeX(s.Lead))
		fmt.Fprintln(w, `\smallskip\centering\footnotesize\setlength{\tabcolsep}{5pt}`)
		fmt.Fprintln(w, `\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%`) // it only shrinks
		s.writeTabular(w, "tabular", stacked)
		fmt.Fprintln(w, `\unskip}`)
		fmt.Fprintln(w, `\end{table}`)
	}
}

// writeLaTeX writes a whole document, from which a table can be copied.
func writeLaTeX(w *bufio.Writer, sections []section) {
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
		fmt.Fprintf(w, "\n%s\\section*{%s}\n%s\\par\\medskip\n", open, escapeLaTeX(s.Title), escapeLaTeX(s.Lead))
		for _, note := range s.Notes {
			fmt.Fprintf(w, "%s\\par\\smallskip\n", escapeLaTeX(note))
		}
		if len(s.Columns) > 0 {
			fmt.Fprintln(w, `{\footnotesize`)
			s.writeTabular(w, environment, func(c column) string { return escapeLaTeX(c.Name) })
			fmt.Fprintln(w, "}")
		}
		fmt.Fprintln(w, end)
	}
	fmt.Fprintln(w, `\end{document}`)
}
