export { NewAgent as default } from "@/components/agents/agent-page";
