import { Ellipsis } from "lucide-react";
import type { ReactNode } from "react";
import type { SessionRow } from "../lib/api";
import { IconButton } from "../ui/button";
import { Menu, MenuItem } from "../ui/menu";
import { useThreadActions } from "./actions";

function Items({ session }: { session: SessionRow }): ReactNode {
  return useThreadActions(session).map(({ name, run, ...look }) => (
    <MenuItem key={name} onSelect={run} {...look}>
      {name}
    </MenuItem>
  ));
}

interface Props {
  session: SessionRow;
  label: string;
  /** Further items. */
  children?: ReactNode;
}

export function ThreadMenu({ session, label, children }: Props): ReactNode {
  return (
    <Menu trigger={<IconButton label={label} title={undefined} icon={Ellipsis} />}>
      <Items session={session} />
      {children}
    </Menu>
  );
}
