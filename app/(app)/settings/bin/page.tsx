export { Bin as default } from "@/components/settings/bin";
