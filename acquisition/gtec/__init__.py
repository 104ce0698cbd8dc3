"""g.tec amplifiers, through g.NEEDaccess."""
