import { common, createLowlight } from "lowlight";
import { type ReactNode, memo } from "react";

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

export default memo(function Highlighted({ code, language }: { code: string; language: string }) {
  return lowlight.registered(language)
    ? lowlight.highlight(language, code).children.map(render)
    : code;
});
