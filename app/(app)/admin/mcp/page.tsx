export { SharedServers as default } from "@/components/mcp/shared-servers";
