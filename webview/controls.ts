// The only module that imports the toolkit, so that it can be replaced in one place.
import {
  type Button,
  type Checkbox,
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeCheckbox,
} from "@vscode/webview-ui-toolkit";

provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeCheckbox());

export interface ButtonOptions {
  /** `icon` is the toolkit's flat button, which suits short labels too. */
  appearance?: "primary" | "secondary" | "icon";
  /** The tooltip, and what a screen reader says. */
  description?: string;
}

export function button(label: string, onClick: () => void, options: ButtonOptions = {}): Button {
  const made = document.createElement("vscode-button") as Button;
  made.textContent = label;
  made.setAttribute("appearance", options.appearance ?? "icon");
  made.setAttribute("aria-label", options.description ?? label);
  made.title = options.description ?? "";
  made.addEventListener("click", onClick);
  return made;
}

export function checkbox(label: string, onChange: (checked: boolean) => void): Checkbox {
  const made = document.createElement("vscode-checkbox") as Checkbox;
  made.textContent = label;
  made.addEventListener("change", () => onChange(made.checked));
  return made;
}
