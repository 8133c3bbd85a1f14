"use client";

import { WifiOff } from "lucide-react";
import { usePathname } from "next/navigation";
import { type ReactNode, useState } from "react";
import { Toaster } from "sonner";
import { useApprovalAlerts } from "../approvals/use-alerts";
import { t } from "../lib/i18n";
import { useEnding } from "../lib/page-sign-in";
import { useUnloadWarning } from "../lib/unsaved";
import { OpenedPalette } from "../palette/opened-palette";
import { ThreadDialogs } from "../threads/open-dialog";
import { Modal, ModalTitle } from "../ui/dialog";
import { Logo } from "../ui/logo";
import { useOverlaysAhead } from "../ui/overlays";
import { Failure } from "../ui/states";
import { useKeyDown } from "../ui/use-key-down";
import { Leaving } from "./leaving";
import { MeContext } from "./me";
import { ConnectionLost, holdLinks } from "./navigation";
import { Sidebar } from "./sidebar";
import { OpenSidebar } from "./top-bar";
import { useAuthState } from "./use-auth-state";
import { useBrowserTimeZone } from "./use-browser-time-zone";
import { useFocusRescue } from "./use-focus-rescue";
import { useSessionEvents } from "./use-session-events";

function Frame({ children }: { children: ReactNode }): ReactNode {
  const [open, setOpen] = useState<"sidebar" | "palette">();
  const lost = useSessionEvents();
  useFocusRescue();
  useOverlaysAhead();
  useApprovalAlerts();
  useBrowserTimeZone();
  const close = (): void => setOpen(undefined);
  const sidebar = <Sidebar onSearch={() => setOpen("palette")} />;

  // Not only links lead away from under the drawer: a fork does too.
  const path = usePathname();
  const [shownPath, setShownPath] = useState(path);
  if (path !== shownPath) {
    setShownPath(path);
    if (open === "sidebar") close();
  }

  useKeyDown((event) => {
    if (!(event.metaKey || event.ctrlKey) || event.key.toLowerCase() !== "k") return;
    event.preventDefault();
    setOpen((was) => (was === "palette" ? undefined : "palette"));
  });

  return (
    <ConnectionLost value={lost}>
      <div className="fixed inset-0 flex" onClickCapture={lost ? holdLinks : undefined}>
        <aside className="w-66 shrink-0 border-r bg-panel max-md:hidden">
          <a
            href="#main"
            className="absolute -top-20 left-2 z-50 rounded-lg bg-raised px-3 py-2 text-sm focus:top-2"
          >
            {t("Skip to content")}
          </a>
          {sidebar}
        </aside>
        <main id="main" className="flex min-w-0 flex-1 flex-col -outline-offset-2">
          {lost && (
            <p
              role="status"
              className="flex items-center justify-center gap-2 bg-warning/10 px-3 py-1.5 text-sm"
            >
              <WifiOff className="text-warning" />
              {t("Connection lost. Reconnecting; what you type is kept.")}
            </p>
          )}
          <OpenSidebar value={() => setOpen("sidebar")}>{children}</OpenSidebar>
        </main>
        {open === "sidebar" && (
          <Modal onClose={close} className="inset-y-0 left-0 w-72 bg-panel">
            <ModalTitle className="sr-only">{t("Sidebar")}</ModalTitle>
            <div
              className="h-full"
              onClick={({ target }) => (target as Element).closest("a") && close()}
            >
              {sidebar}
            </div>
          </Modal>
        )}
        {open === "palette" && <OpenedPalette onClose={close} />}
      </div>
    </ConnectionLost>
  );
}

const TOASTS = {
  unstyled: true,
  classNames: {
    toast:
      "pointer-events-auto flex w-full items-center gap-3 rounded-xl border bg-raised px-4 py-3 font-sans text-sm shadow-float",
    content: "min-w-0 flex-1 wrap-anywhere",
    error: "[&_svg]:text-danger",
    actionButton: "font-medium text-accent",
  },
};

function SignedIn({ children }: { children: ReactNode }): ReactNode {
  const state = useAuthState();
  const actor = state.data?.me;
  if (!actor) {
    return (
      <main className="fixed inset-0 grid place-items-center">
        <title>Tacet</title>
        {state.error ? <Failure {...state} /> : <Logo className="size-9 animate-pulse" />}
      </main>
    );
  }
  return (
    <MeContext value={actor}>
      <ThreadDialogs>
        <Frame>{children}</Frame>
      </ThreadDialogs>
      <Toaster
        containerAriaLabel={t("Notifications")}
        position="top-center"
        // Below the top bar, which holds the tabs and, on a phone, the only way to the sidebar.
        offset={{ top: 60 }}
        mobileOffset={{ top: 60 }}
        toastOptions={TOASTS}
      />
    </MeContext>
  );
}

/** All that surrounds a screen for someone who is signed in. */
export function Shell({ children }: { children: ReactNode }): ReactNode {
  const ending = useEnding();
  useUnloadWarning();
  return ending ? <Leaving why={ending} /> : <SignedIn>{children}</SignedIn>;
}
