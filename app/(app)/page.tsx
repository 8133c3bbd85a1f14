export { NewThread as default } from "@/components/chat/new-thread";
