export { AgentList as default } from "@/components/agents/agent-list";
