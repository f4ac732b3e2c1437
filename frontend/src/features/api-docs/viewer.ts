import "./viewer.css";
import type { ComponentType, createElement } from "react";
import SwaggerUI from "swagger-ui-dist/swagger-ui-es-bundle.js";

/** Swagger UI's own layout is a whole page, with a title and a main landmark. It brings its own React, hence no JSX. */
function embeddedLayout({ React }: { React: { createElement: typeof createElement } }) {
  // biome-ignore lint/correctness/noComponentHookFactories: a plugin is called once, and only it is handed that React
  function Embedded({ getComponent }: { getComponent: (name: string, connected: boolean) => ComponentType }) {
    const part = (name: string) => React.createElement(getComponent(name, true));
    return React.createElement(
      "div",
      { className: "swagger-ui" },
      part("SvgAssets"),
      part("InfoContainer"),
      React.createElement(
        "div",
        { className: "operations-bar" },
        React.createElement("h2", null, "Operations"),
        part("AuthorizeBtnContainer"),
      ),
      part("operations"),
    );
  }
  return { components: { Embedded } };
}

/** Gives Swagger UI's controls the names that they lack, and lets a keyboard scroll its examples. */
function makeAccessible(root: HTMLElement) {
  const label = (selector: string, name: (element: Element) => string) => {
    for (const element of root.querySelectorAll(selector)) element.setAttribute("aria-label", name(element));
  };
  label(".close-modal", () => "Close");
  label("textarea", () => "Request body");
  label("[data-param-name] :is(input, select)", (input) => input.closest("tr")?.dataset.paramName ?? "");
  for (const example of root.querySelectorAll<HTMLElement>("pre.microlight")) example.tabIndex = 0;
}

/** Starts the viewer in an element, and returns the function that gives it a document to show. */
export function startViewer(domNode: HTMLElement): (document: object) => void {
  new MutationObserver(() => makeAccessible(domNode)).observe(domNode, { childList: true, subtree: true });
  const { specActions } = SwaggerUI({
    domNode,
    plugins: [embeddedLayout],
    layout: "Embedded",
    syntaxHighlight: false,
    defaultModelExpandDepth: 2,
  });
  return (document) => specActions.updateSpec(JSON.stringify(document));
}
