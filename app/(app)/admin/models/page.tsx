export { Models as default } from "@/components/models/models";
