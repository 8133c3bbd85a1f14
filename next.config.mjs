/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  devIndicators: false,
  images: { unoptimized: true },
  // `npm run lint` checks the types. A first start should not wait for that.
  typescript: { ignoreBuildErrors: true },
  experimental: {
    // A cached page would put the address of an incognito thread on disk.
    isrFlushToDisk: false,
    optimizePackageImports: ["radix-ui"],
  },
};
