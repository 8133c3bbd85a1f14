import type { Metadata, Viewport } from "next";
import { cookies } from "next/headers";
import type { ReactNode } from "react";
import { ApiProvider } from "@/components/lib/api";
import { SingleClicks } from "@/components/ui/single-clicks";
import "./globals.css";

export const metadata: Metadata = {
  icons: { icon: "/icon.svg", apple: "/icon-192.png" },
  robots: "noindex",
};

export const viewport: Viewport = {
  interactiveWidget: "resizes-content",
  themeColor: [
    { media: "(prefers-color-scheme: light)", color: "#fdfdfb" },
    { media: "(prefers-color-scheme: dark)", color: "#171918" },
  ],
};

export default async function RootLayout(props: { children: ReactNode }): Promise<ReactNode> {
  const theme = (await cookies()).get("tacet.theme")?.value;
  return (
    <html lang="en" data-theme={theme}>
      <body className="bg-canvas text-base text-ink antialiased">
        <SingleClicks />
        <ApiProvider>{props.children}</ApiProvider>
      </body>
    </html>
  );
}
