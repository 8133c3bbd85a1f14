export { Thread as default } from "@/components/chat/thread";
