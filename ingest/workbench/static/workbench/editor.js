// CodeMirror, in our colours. Each editor has a shadow root: there its styles need no <style>
// element, which the content policy would refuse.
import * as cm from "../vendor/codemirror/codemirror.min.js";

const { EditorState, EditorView, tags } = cm;
const LANGUAGES = { py: cm.python, json: cm.json, jsonl: cm.json, sql: cm.sql };
const tint = (colour, percent) => `color-mix(in srgb, var(--${colour}) ${percent}%, transparent)`;
const plain = { background: "var(--panel)", color: "var(--ink)", borderColor: "var(--line)" };

const look = [
  EditorView.theme({
    "&": { height: "100%", fontSize: "13px" },
    "&.cm-focused": { outline: "2px solid var(--accent)", outlineOffset: "-2px" },
    ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.55" },
    ".cm-gutters": { ...plain, color: "var(--muted)" },
    ".cm-activeLine, .cm-activeLineGutter": { background: tint("accent", 7) },
    ".cm-cursor": { borderColor: "var(--ink)" },
    ".cm-selectionBackground": { background: `${tint("accent", 25)} !important` },
    ".cm-panels, .cm-tooltip, .cm-button, .cm-textfield, .cm-foldPlaceholder": plain,
    ".cm-panel.cm-search [name=close]": { color: "var(--ink)" },
    ".cm-collapsedLines": { ...plain, color: "var(--muted)" },
    ".cm-deletedChunk": { background: tint("bad", 10) },
    "&.cm-merge-b .cm-deletedText": { background: `${tint("bad", 18)} !important`, color: "var(--ink)" },
    ".cm-deletedText *": { color: "inherit" },
    "&.cm-merge-b .cm-changedLine": { background: tint("good", 10) },
  }),
  cm.syntaxHighlighting(
    cm.HighlightStyle.define([
      { tag: tags.keyword, color: "var(--accent)" },
      { tag: tags.string, color: "var(--good)" },
      { tag: [tags.number, tags.bool, tags.null], color: "var(--warn)" },
      { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
      { tag: tags.function(tags.definition(tags.variableName)), fontWeight: "700" },
    ]),
  ),
];

function mount(host, path, doc, label, extensions) {
  const root = host.attachShadow({ mode: "open" });
  const language = LANGUAGES[path.split(".").pop()]?.() ?? EditorView.lineWrapping;
  const named = EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" });
  return new EditorView({ doc, root, parent: root, extensions: [extensions, look, language, named] });
}

// Left to type over a selection, Chromium adds an inline style, and the content policy objects.
function typeOver({ inputType, data }, view) {
  const { from, to } = view.state.selection.main;
  if (inputType !== "insertText" || !data || from === to || view.state.readOnly) return false;
  const insert = () => view.state.update(view.state.replaceSelection(data), { userEvent: "input.type" });
  const handled = view.state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, data, insert));
  if (!handled) view.dispatch(insert());
  return true;
}

export function edit(host, path, doc, { readOnly, onChange }) {
  // Naming the separator keeps CodeMirror from rewriting the ends of lines that nobody touched.
  const separator = doc.includes("\r\n") && !/(?<!\r)\n/.test(doc) ? "\r\n" : "\n";
  return mount(host, path, doc, `Text of ${path}`, [
    cm.basicSetup,
    cm.keymap.of([cm.indentWithTab]),
    EditorView.domEventHandlers({ beforeinput: typeOver }),
    cm.indentUnit.of("    "),
    EditorState.lineSeparator.of(separator),
    EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r?\n/g, separator)),
    EditorState.readOnly.of(readOnly),
    EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.sliceDoc())),
  ]);
}

export const compare = (host, path, original, doc) =>
  mount(host, path, doc, `Changes to ${path}`, [
    cm.lineNumbers(),
    EditorView.lineWrapping,
    EditorState.readOnly.of(true),
    cm.unifiedMergeView({ original, mergeControls: false, collapseUnchanged: { margin: 3 } }),
  ]);
