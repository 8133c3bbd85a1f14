export { Connections as default } from "@/components/mcp/connections";
