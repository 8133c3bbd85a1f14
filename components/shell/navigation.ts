// Next.js answers a failed navigation by loading the page afresh. While the connection is lost, that
// would put an error page in place of every unsent draft, so the page stays where it is.
import { useRouter } from "next/navigation";
import { type MouseEvent, createContext, use } from "react";
import { toast } from "sonner";
import { UNREACHABLE } from "../lib/api";

export const ConnectionLost = createContext(false);

const refuse = (): void => void toast.error(UNREACHABLE, { id: "unreachable" });

export function holdLinks(event: MouseEvent): void {
  if (!(event.target as Element).closest("a:not([target], [href^='#'])")) return;
  event.preventDefault();
  refuse();
}

export function useNavigate(): (path: string) => void {
  const router = useRouter();
  return use(ConnectionLost) ? refuse : (path) => router.push(path);
}
