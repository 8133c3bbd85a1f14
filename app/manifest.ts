import type { MetadataRoute } from "next";

/** There is no service worker, on purpose: an installed app keeps no conversation on the device. */
export default function manifest(): MetadataRoute.Manifest {
  return {
    name: "Tacet",
    short_name: "Tacet",
    start_url: "/",
    display: "standalone",
    background_color: "#fdfdfb",
    icons: [
      { src: "/icon.svg", sizes: "any", type: "image/svg+xml" },
      { src: "/icon-192.png", sizes: "192x192", type: "image/png" },
      { src: "/icon-512.png", sizes: "512x512", type: "image/png" },
      { src: "/icon-512.png", sizes: "512x512", type: "image/png", purpose: "maskable" },
    ],
  };
}
