export { Automation as default } from "@/components/automation/automation";
