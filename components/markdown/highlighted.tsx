import { common, createLowlight } from "lowlight";
import type { ReactNode } from "react";

const lowlight = createLowlight(common);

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
  const { code, language } = props;
  return lowlight.registered(language)
    ? lowlight.highlight(language, code).children.map(render)
    : code;
}
