import { Gavel } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "../ui/badge";

export function OnHold(): ReactNode {
  return (
    <Badge
      tone="warning"
      icon={Gavel}
      title="Nothing of it can be removed until an admin releases the hold."
    >
      On hold
    </Badge>
  );
}
