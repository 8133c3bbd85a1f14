export { MemoryPage as default } from "@/components/settings/memory";
