"use client";

import { useQuery } from "@tanstack/react-query";
import { CalendarClock, HeartPulse, Plus, Webhook } from "lucide-react";
import { type ReactNode, useState } from "react";
import { LIVE, type Outputs, trpc } from "../lib/api";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { List, ListItem } from "../ui/list";
import { Card, Page, Section } from "../ui/page";
import { Callout, Empty, Loaded } from "../ui/states";
import { JobDialog } from "./job-dialog";
import { JobRow } from "./job-row";
import { describeInterval } from "./jobs";
import { Tasks } from "./tasks";

const switched = (name: string, isOn: boolean): ReactNode => (
  <>
    {name} <Badge tone={isOn ? "accent" : "neutral"}>{isOn ? "On" : "Off"}</Badge>
  </>
);

function Triggers({ hooks, heartbeatEvery }: Outputs["automation"]["status"]): ReactNode {
  return (
    <List label="Other triggers">
      <ListItem lead={<HeartPulse />} title={switched("Heartbeat", heartbeatEvery !== null)}>
        {heartbeatEvery === null
          ? "Set agents.defaults.heartbeat.every to have the agent look at waiting events."
          : `${describeInterval(heartbeatEvery)}, the agent looks at waiting events.`}
      </ListItem>
      <ListItem lead={<Webhook />} title={switched("Webhooks", hooks)}>
        {hooks
          ? "Other systems can post to /hooks/agent and /hooks/wake."
          : "Set hooks.enabled and hooks.token to let other systems start a turn."}
      </ListItem>
    </List>
  );
}

export function Automation(): ReactNode {
  const jobs = useQuery(trpc.cron.list.queryOptions(undefined, LIVE));
  const status = useQuery(trpc.automation.status.queryOptions());
  const [isAdding, setAdding] = useState(false);
  return (
    <Page
      title="Automation"
      description="What the agent does when nobody is asking."
      actions={
        <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          New job
        </Button>
      }
    >
      {status.data?.cron.enabled === false && (
        <Callout tone="warning">No job runs on its schedule while cron.enabled is false.</Callout>
      )}
      <Loaded query={jobs}>
        {(list) =>
          list.length === 0 ? (
            <Card>
              <Empty icon={CalendarClock} title="No cron jobs yet">
                A job gives the agent a message on a schedule, and can send its reply to a channel.
              </Empty>
            </Card>
          ) : (
            <List label="Cron jobs">
              {list.map((job) => (
                <JobRow key={job.id} job={job} />
              ))}
            </List>
          )
        }
      </Loaded>
      <Section title="Other triggers">
        <Loaded query={status}>{(data) => <Triggers {...data} />}</Loaded>
      </Section>
      <Tasks />
      {isAdding && <JobDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}
