"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Doorway } from "@/components/ui/page";

export default function ErrorPage(): ReactNode {
  return (
    <Doorway title="This page stopped working" description="All that you sent is on the gateway.">
      <Button variant="primary" className="w-full" onClick={() => location.reload()}>
        Reload
      </Button>
    </Doorway>
  );
}
