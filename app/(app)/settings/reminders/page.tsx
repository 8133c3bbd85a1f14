export { RemindersPage as default } from "@/components/settings/reminders";
