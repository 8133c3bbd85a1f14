export { Channels as default } from "@/components/channels/channels";
