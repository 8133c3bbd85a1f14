import { ImageIcon } from "lucide-react";
import { type ComponentProps, type ReactElement, type ReactNode, useState } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Button } from "../ui/button";
import { CodeBlock } from "./code-block";

/** Fetching an image tells its server what the address holds, which a model can be tricked into. */
function RemoteImage({ src, alt }: { src: string; alt?: string }): ReactNode {
  const [wanted, setWanted] = useState(false);
  if (wanted) return <img src={src} alt={alt ?? ""} referrerPolicy="no-referrer" />;
  return (
    <Button
      size="sm"
      icon={ImageIcon}
      title={src}
      className="max-w-full"
      onClick={() => setWanted(true)}
    >
      <span className="truncate">Load image from {new URL(src).host}</span>
    </Button>
  );
}

const isSafe = (url: string): boolean => /^(https?|mailto):/i.test(url) && URL.canParse(url);

const components: Components = {
  a: ({ href, children }) =>
    href ? (
      <a href={href} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  img: ({ src, alt }) =>
    typeof src === "string" ? <RemoteImage key={src} src={src} alt={alt} /> : alt,
  input: ({ checked }) => <input type="checkbox" disabled checked={checked} aria-label="Done" />,
  pre({ children }) {
    const { props } = children as ReactElement<ComponentProps<"code"> & { children?: string }>;
    const language = props.className?.replace("language-", "");
    return <CodeBlock code={props.children?.replace(/\n$/, "") ?? ""} language={language} />;
  },
  table: ({ children }) => (
    <div tabIndex={0} className="my-4 overflow-x-auto wrap-normal">
      <table>{children}</table>
    </div>
  ),
};

export default function Renderer({ text }: { text: string }): ReactNode {
  return (
    <ReactMarkdown
      remarkPlugins={[remarkGfm]}
      components={components}
      urlTransform={(url) => (isSafe(url) ? url : undefined)}
    >
      {text}
    </ReactMarkdown>
  );
}
