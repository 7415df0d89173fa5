// The build keeps this library in a file of its own, whose exports need names.
export { default as MarkdownIt } from "markdown-it";
