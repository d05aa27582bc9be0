package report

import (
	"bufio"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// markdownSpecial leaves an underscore within a word alone, where it has no meaning.
var markdownSpecial = regexp.MustCompile("[\\\\`*\\[\\]<>|&$~#]|\\b_|_\\b")

func escapeMarkdown(text string) string {
	return markdownSpecial.ReplaceAllString(printable(text), `\$0`)
}

func writeMarkdown(w *bufio.Writer, sections []section) {
	fmt.Fprintln(w, "# CurBench report")
	for _, s := range sections {
		fmt.Fprintf(w, "\n## %s\n\n", escapeMarkdown(s.Title))
		if s.Lead != "" {
			fmt.Fprintln(w, escapeMarkdown(s.Lead))
		}
		for _, note := range s.Notes {
			fmt.Fprintln(w, "-", escapeMarkdown(note))
		}
		if len(s.Columns) > 0 {
			fmt.Fprint(w, "\n", s.markdownTable())
		}
	}
}

func (s section) markdownTable() (table string) {
	names := mapped(s.Columns, func(c column) string { return c.Name })
	sides := mapped(s.Columns, func(c column) string { return map[bool]string{true: ":--", false: "--:"}[c.Words] })
	for _, cells := range append([][]string{names, sides}, s.Lines()...) {
		table += "| " + strings.Join(mapped(cells, escapeMarkdown), " | ") + " |\n"
	}
	return table
}

var latexEscaper = strings.NewReplacer(
	`\`, `\textbackslash{}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`, "{", `\{`, "}", `\}`, "[", "{[}", "*", "{*}", "`", `\textasciigrave{}`,
	"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`, `"`, `\texttt{"}`,
	"--", "-{}-", "±", `$\pm$`, "−", "$-$", "†", `$\dagger$`, "▲", `$\bigtriangleup$`, "▼", `$\bigtriangledown$`,
	"×", `$\times$`, "≈", `$\approx$`,
)

// beyondLatin matches the letters that would stop pdfLaTeX, unless a document is set up for their script.
var beyondLatin = regexp.MustCompile(`[^\x{0}-\x{17f}\p{Pd}‘’“”…]`)

func escapeLaTeX(text string) string {
	return beyondLatin.ReplaceAllStringFunc(latexEscaper.Replace(printable(text)), func(letter string) string {
		// LaTeX defines a command of this name for each letter that it knows, and newer engines know all.
		const form = `\ifnum0\ifdefined\Umathcode1\fi\ifcsname u8:\detokenize{%s}\endcsname1\fi>0 %[1]s\else{[%U]}\fi{}`
		return fmt.Sprintf(form, letter, []rune(letter)[0])
	})
}

// writeTabular takes its header as LaTeX. It shrinks a table that is wider than the text.
func writeTabular(w *bufio.Writer, columns []column, lines [][]string, header func(column) string) {
	sides := mapped(columns, func(c column) string { return map[bool]string{true: "l", false: "r"}[c.Words] })
	fmt.Fprintln(w, `\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%`)
	fmt.Fprintf(w, "\\begin{tabular}{%s}\n\\toprule\n", strings.Join(sides, ""))
	fmt.Fprintln(w, strings.Join(mapped(columns, header), " & "), `\\`)
	fmt.Fprintln(w, `\midrule`)
	for _, cells := range lines {
		fmt.Fprintln(w, strings.Join(mapped(cells, escapeLaTeX), " & "), `\\`)
	}
	fmt.Fprintln(w, `\bottomrule`)
	fmt.Fprintln(w, `\end{tabular}}`)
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
		writeTabular(w, s.Columns, s.Lines(), stacked)
		fmt.Fprintln(w, `\end{table}`)
	}
}

// pageLines is how many lines of a table fit a page, below its title.
const pageLines = 40

// writeLaTeX writes a whole document, from which a table can be copied.
func writeLaTeX(w *bufio.Writer, sections []section) {
	fmt.Fprint(w, `\documentclass{article}
\usepackage[a4paper,landscape,margin=12mm,includefoot]{geometry}
\usepackage{booktabs,graphicx}
\setlength{\tabcolsep}{4pt}
\setlength{\parindent}{0pt}
\raggedright
\interlinepenalty=10000
\begin{document}
`)
	for _, s := range sections {
		fmt.Fprintf(w, "\n\\section*{%s}\n%s\\par\\nopagebreak\\medskip\n", escapeLaTeX(s.Title), escapeLaTeX(s.Lead))
		for _, note := range s.Notes {
			fmt.Fprintf(w, "%s\\par\\smallskip\n", escapeLaTeX(note))
		}
		for _, block := range s.blocks() {
			for lines := range slices.Chunk(section{Columns: block}.Lines(), pageLines) {
				fmt.Fprintln(w, `{\footnotesize`)
				writeTabular(w, block, lines, func(c column) string { return escapeLaTeX(c.Name) })
				fmt.Fprintln(w, `}\par\medskip`)
			}
		}
	}
	fmt.Fprintln(w, `\end{document}`)
}
