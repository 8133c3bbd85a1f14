import { createLowlight } from "lowlight";
import { type ReactNode, use } from "react";
import { grammarOf } from "./grammars";

const lowlight = createLowlight();
const loading = new Map<string, Promise<void>>();

/** Code stays plain if its language is unknown, or the grammar does not arrive. */
function load(language: string): Promise<void> {
  const loaded =
    loading.get(language) ??
    Promise.resolve(grammarOf(language)?.()).then(
      (grammar) => grammar && lowlight.register(language, grammar.default),
      () => {},
    );
  loading.set(language, loaded);
  return loaded;
}

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

function render(node: Node, index: number): ReactNode {
  if (node.type !== "element") return node.type === "text" && node.value;
  return (
    <span key={index} className={(node.properties.className as string[]).join(" ")}>
      {node.children.map(render)}
    </span>
  );
}

export default function Highlighted(props: { code: string; language: string }): ReactNode {
  const { code } = props;
  const language = props.language.toLowerCase();
  use(load(language));
  return lowlight.registered(language)
    ? lowlight.highlight(language, code).children.map(render)
    : code;
}
